module TableOps (table) where

import Data.Bits (xor)

hot :: Int -> Int -> Int
hot 0 total = total
hot n total = hot (n - 1) $! (total * 31) `xor` n

table :: [(String, Int -> Int)]
table = [("hot", \n -> hot n 1), ("next", (+ 1))]
{-# NOINLINE table #-}
