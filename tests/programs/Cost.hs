-- Cost MODE N: N units of one kind of cost.
module Main (main) where

import Control.Concurrent (threadDelay)
import Control.Exception (evaluate)
import Control.Monad
import Data.Bits (xor)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

crunch :: Int -> Int -> Int
crunch 0 total = total
crunch n total = crunch (n - 1) ((total * 31) `xor` n)
{-# NOINLINE crunch #-}

-- Always as many insertions, into a map of at most this size.
fill :: Int -> Int
fill size = Map.size (foldl' (\m i -> Map.insert (i `mod` size) i m) Map.empty [1 .. 300000])

cost :: String -> Int -> IO ()
cost "crunch" n = print (crunch (n * 20000000) 1)
cost "churn" n = print (foldl' (\total i -> total + length (show i)) 0 [1 .. n * 500000])
cost "keep" n = do
  let numbers = [1 .. 3000000 :: Integer]
  print (if n > 1 then sum numbers + toInteger (length numbers) else sum numbers)
cost "map" n = print (fill (n * 1000))
cost "bignum" n = void (evaluate (3 ^ (n * 2000000) `mod` 1000003 :: Integer))
cost "sleep" n = threadDelay (n * 20000)
cost mode _ = fail mode

main :: IO ()
main = getArgs >>= \[mode, n] -> cost mode (read n)
