-- Lazy SIZE: builds chains of that many thunks and forces them, so the stack is deep and most time is the collector's.
module Main (main) where

import qualified Data.Map.Lazy as Map
import System.Environment (getArgs)

counts :: Int -> Map.Map Int Int
counts size = foldl (\table n -> Map.insertWith (+) (n `mod` 3) n table) Map.empty [1 .. size]

main :: IO ()
main = do
  [size] <- map read <$> getArgs
  mapM_ (print . sum . counts) [size, size + 1, size + 2]
