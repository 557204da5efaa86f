-- Finds the widest range among the made-up readings of 100 sensors. It has a space leak.
module Main (main) where

import Data.List (foldl')
import qualified Data.Map.Strict as Map

data Range = Range Int Int

widen :: Range -> Range -> Range
widen (Range low high) (Range low' high') = Range (min low low') (max high high')

main :: IO ()
main = print (maximum [high - low | Range low high <- Map.elems ranges])
  where
    ranges = foldl' record Map.empty [1 .. 500000 :: Int]
    record seen n = Map.insertWith widen (n `mod` 100) (reading n) seen
    reading n = let value = n * 7919 `mod` 10007 in Range value value
