-- A program whose costs are known.
-- `Known hold N` keeps N links of 24 bytes alive. `Known spin N` spends its time in `spin`.
module Main (main, spin) where

import Control.Exception (evaluate)
import Data.Bits (xor)
import System.Environment (getArgs)
import System.Mem (performMajorGC)

data Chain = End | Link !Int !Chain

grow :: Int -> Chain -> Chain
grow 0 chain = chain
grow n chain = grow (n - 1) $! Link n chain

total :: Int -> Chain -> Int
total sofar End = sofar
total sofar (Link n rest) = total (sofar + n) rest

spin :: Int -> Int -> Int
spin 0 state = state
spin n state = spin (n - 1) ((state * 31) `xor` n)
{-# NOINLINE spin #-}

main :: IO ()
main = do
  [mode, size] <- getArgs
  case mode of
    "hold" -> do
      chain <- evaluate (grow (read size) End)
      performMajorGC
      print (total 0 chain)
    _ -> print (spin (read size) 1)
