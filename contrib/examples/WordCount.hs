-- Counts made-up words in a Data.Map: enough live data to keep the collector busy.
-- Usage: WordCount [WORDS]
module Main (main) where

import Data.List (foldl')
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

word :: Int -> String
word n = show (n * 7919 `mod` 50021)

main :: IO ()
main = do
  args <- getArgs
  let total = case args of
        [n] -> read n
        _ -> 200000
      counts = foldl' (\m n -> Map.insertWith (+) (word n) (1 :: Int) m) Map.empty [1 .. total]
  putStrLn (show (Map.size counts) ++ " different words")
