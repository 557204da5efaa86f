module Series (fibonacci, sorted, total) where

import Data.List (sort)

fibonacci :: Int -> Integer
fibonacci n = fst (iterate (\(a, b) -> (b, a + b)) (0, 1) !! n)

sorted :: Int -> [Int]
sorted n = sort [i * 7919 `mod` 1009 | i <- [1 .. n]]

total :: Int -> Int
total n = n * (n + 1) `div` 2
