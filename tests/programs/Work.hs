-- Work MODE SECONDS: one kind of work, for about that much CPU time.
-- With "input" for SECONDS, until there is some.
module Main (main) where

import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad
import Data.Bits (xor)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import GHC.Conc (atomically, newTVarIO, readTVar, writeTVar)
import System.CPUTime (getCPUTime)
import System.Environment (getArgs)
import System.IO (hReady, stdin)
import System.Mem (performGC)

crunch :: Int -> Int -> Int
crunch 0 total = total
crunch n total = crunch (n - 1) ((total * 31) `xor` n)
{-# NOINLINE crunch #-}

grow :: Int -> Int -> Int
grow size seed = Map.size (foldl' (\m i -> Map.insert ((i + seed) * 7919 `mod` 1000003) i m) Map.empty [1 .. size])

step :: String -> Int -> IO ()
step "gc" seed = void (evaluate (grow 100000 seed))
step "perform" seed = do
  table <- evaluate (Map.fromList (zip [seed .. seed + 100000] [1 :: Int ..]))
  replicateM_ 30 performGC
  void (evaluate (sum table))
step "small" seed = void (evaluate (grow 5000 seed))
step "crunch" seed = void (evaluate (crunch 20000000 seed))
step "bignum" seed = void (evaluate ((3 + toInteger seed) ^ (2000000 :: Int) `mod` 1000003))
step "stm" _ = do
  cells <- mapM newTVarIO [1 .. 50 :: Int]
  replicateM_ 2000 (atomically (forM_ cells (\cell -> readTVar cell >>= \n -> writeTVar cell $! n + 1)))
step "parallel" seed = do
  done <- newEmptyMVar
  forM_ [0, 1] (\n -> forkOn n (step "gc" (seed + n) >> putMVar done ()))
  replicateM_ 2 (takeMVar done)
step mode _ = fail mode

main :: IO ()
main = do
  [mode, seconds] <- getArgs
  let loop seed = do
        step mode seed
        over <- if seconds == "input" then hReady stdin else (>= read seconds * (1e12 :: Double)) . fromIntegral <$> getCPUTime
        unless over (loop (seed + 1))
  loop 0
