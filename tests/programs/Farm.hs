-- Farm: plough costs three times what sow does. Neither is exported, and both leave their work to closures and libraries.
module Main (main) where

import Data.List (sort)

plough :: Int -> Int -> Int
plough 0 total = total
plough n total = plough (n - 1) $! total + sum (take 5 (sort [(n * k) `mod` 1009 | k <- [1 .. 300]]))
{-# NOINLINE plough #-}

sow :: Int -> Int -> Int
sow 0 total = total
sow n total = sow (n - 1) $! total + sum (take 5 (sort [(n * k) `mod` 1013 | k <- [1 .. 300]]))
{-# NOINLINE sow #-}

main :: IO ()
main = print (sum [plough 300 round' + sow 100 round' | round' <- [1 .. 120]])
