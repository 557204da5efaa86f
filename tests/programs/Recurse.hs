-- A lazy recursion, whose heap is mostly a stack and thunks under evaluation for as long as it grows.
module Main (main) where

import System.Environment

totals :: [Int] -> (Int, Int)
totals [] = (0, 0)
totals (x : xs) = let (total, count) = totals xs in (total + x, count + 1)

main :: IO ()
main = do
  [size] <- getArgs
  print (totals [1 .. read size])
