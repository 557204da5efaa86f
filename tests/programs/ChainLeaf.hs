module ChainLeaf (spin) where

import Data.Bits (xor)

spin :: Int -> Int -> Int
spin 0 total = total
spin n total = spin (n - 1) ((total * 31) `xor` n)
{-# NOINLINE spin #-}
