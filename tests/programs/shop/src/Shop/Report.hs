module Shop.Report (report) where

import Text.Printf (printf)

line :: Int -> Int -> String
line number total = printf "%6d %8.2f" number (fromIntegral total / 100 :: Double) ++ check
  where
    check = show (total `mod` 7)
{-# NOINLINE line #-}

report :: [Int] -> String
report totals = unlines (zipWith line [1 ..] totals)
