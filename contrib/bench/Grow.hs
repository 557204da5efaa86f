-- Keeps a map of about so many megabytes alive, and collects it once. For the scaling of heap.
module Main (main) where

import Control.Exception (evaluate)
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)
import System.Mem (performMajorGC)

main :: IO ()
main = do
  [megabytes] <- map read <$> getArgs
  let entries = megabytes * 1000000 `div` 80 :: Int
  table <- evaluate (Map.fromDistinctAscList [(key, -key) | key <- [1 .. entries]])
  performMajorGC
  print (sum table)
