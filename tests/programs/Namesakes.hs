-- The time is in tally and in Square's area. The go here, and Circle's area, take none.
module Main (main, go) where

import Data.List (foldl')
import qualified Data.Map.Strict as Map

class Shape a where
  area :: a -> Int

newtype Circle = Circle Int

newtype Square = Square Int

instance Shape Circle where
  area (Circle n) = 3 * n * n
  {-# NOINLINE area #-}

instance Shape Square where
  area (Square n) = length (concatMap show [1 .. n])
  {-# NOINLINE area #-}

go :: Int -> Int
go n = n `div` 2
{-# NOINLINE go #-}

tally :: Int -> Int
tally n = Map.size (foldl' (\table i -> Map.insert (i * 7919 `mod` 10007) i table) Map.empty [1 .. n])
{-# NOINLINE tally #-}

main :: IO ()
main = print (tally (go 3000000) + area (Circle 2) + area (Square 4000000))
