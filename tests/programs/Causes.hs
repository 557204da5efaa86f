-- Causes MODE: one well-known way to be slow. Most modes have a twin without the fault.
module Main (main) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Exception (evaluate)
import Control.Monad
import Data.Array.IO
import qualified Data.ByteString as Bytes
import Data.List (foldl', nub)
import qualified Data.IntMap.Strict as IntMap
import qualified Data.IntSet as IntSet
import Foreign.C (CInt (..), CUInt (..))
import GHC.RTS.Flags (getGCFlags, minAllocAreaSize)
import System.Environment (getArgs)
import System.IO
import System.Mem (performGC)
import System.Process (callCommand)

import Overloaded

foreign import ccall unsafe "usleep" blockEverything :: CUInt -> IO CInt

table :: Int -> IO (IntMap.IntMap Int)
table size = evaluate (IntMap.fromDistinctAscList [(i, i) | i <- [1 .. size]])
{-# NOINLINE table #-}

churn :: Int -> Int
churn n = foldl' (\total i -> total + length (show i)) 0 [1 .. n]
{-# NOINLINE churn #-}

-- Every minor collection visits each mutable array of the old generation.
manyArrays :: Int -> IO ()
manyArrays number = do
  arrays <- replicateM number (newArray (0, 3) ()) :: IO [IOArray Int ()]
  print (churn 2500000)
  mapM_ (`readArray` 0) arrays

tidyUp :: IntMap.IntMap Int -> Int -> IO ()
tidyUp kept i = performGC >> void (evaluate (kept IntMap.! i))
{-# NOINLINE tidyUp #-}

-- A server that keeps a window of recent messages. It is idle for most of the time.
serve :: Int -> IO ()
serve window = do
  kept <- foldM step IntMap.empty [1 .. 2500000]
  print (IntMap.size kept)
  where
    step messages i = do
      when (i `mod` 10000 == 0) (threadDelay 4000)
      evaluate (IntMap.delete (i - window) (IntMap.insert i i messages))

distinct :: [Int] -> Int
distinct numbers = length (nub numbers) + 1
{-# NOINLINE distinct #-}

byIndex :: [Int] -> Int
byIndex numbers = foldl' (\total i -> total + numbers !! i) 0 [0 .. length numbers - 1]
{-# NOINLINE byIndex #-}

longWords :: String -> Int
longWords text = sum [length (filter ((> size) . length) (words (drop size text))) | size <- [1 .. 200]]
{-# NOINLINE longWords #-}

-- The mean needs the list twice, so all of it stays alive.
mean :: [Double] -> Double
mean numbers = sum numbers / fromIntegral (length numbers)
{-# NOINLINE mean #-}

count :: TVar Int -> IO ()
count counter = replicateM_ 2000000 (atomically (modifyTVar' counter (+ 1)))

-- Each transaction is so long that the other thread commits meanwhile, and then it starts again.
-- The transaction takes longer than the other thread's pauses, so it starts again until that has finished.
countSlowly :: TVar Int -> IO ()
countSlowly counter = atomically (modifyTVar' counter (\n -> n + churn (1000000 + n `mod` 2)))
{-# NOINLINE countSlowly #-}

countBriskly :: TVar Int -> IO ()
countBriskly counter = replicateM_ 60 (threadDelay 4000 >> atomically (modifyTVar' counter (+ 1)))
{-# NOINLINE countBriskly #-}

-- The concurrent collector finishes marking during a call that it must wait for.
stall :: IO ()
stall = table 50000 >>= \kept -> replicateM_ 2 (performGC >> blockEverything 700000) >> print (IntMap.size kept)

-- The thunks are independent of each other, so evaluating them takes no stack.
looseThunks :: Int -> [Int]
looseThunks n = foldl' (\rest i -> churn (i `mod` 2) : rest) [] [1 .. n]
{-# NOINLINE looseThunks #-}

descend :: Int -> Int
descend n = if n == 0 then 0 else (descend (n - 1) * 3 + n) `mod` 1009
{-# NOINLINE descend #-}

-- A slice keeps the whole of its buffer alive.
slices :: (Bytes.ByteString -> Bytes.ByteString) -> IO ()
slices detach = do
  kept <- forM [1 .. 1000] $ \i -> evaluate (detach (Bytes.take 10 (Bytes.replicate (100000 + i) 1)))
  performGC
  print (sum (map Bytes.length kept))

inThreads :: [IO ()] -> IO ()
inThreads actions = zipWithM start [0 ..] actions >>= mapM_ takeMVar
  where start capability action = newEmptyMVar >>= \done -> forkOn capability (action >> putMVar done ()) >> pure done

-- Two threads take turns, so on two capabilities each turn wakes a thread of the kernel's.
takeTurns :: IO ()
takeTurns = do
  [first, second] <- sequence [newMVar (), newEmptyMVar]
  inThreads [replicateM_ 10000 (takeMVar own >> putMVar other ()) | (own, other) <- [(first, second), (second, first)]]

nap :: Int -> IO ()
nap i = threadDelay 50000 >> print i
{-# NOINLINE nap #-}

-- Runs the action if the nursery is larger than any GHC's default, which is 1,024 blocks at most.
whenTuned :: IO () -> IO ()
whenTuned action = getGCFlags >>= \flags -> when (minAllocAreaSize flags > 1024) action

cause :: String -> IO ()
cause "arrays" = manyArrays 100000
cause "no-arrays" = manyArrays 1
cause "forced" = table 200000 >>= \kept -> mapM_ (tidyUp kept) [1 .. 60]
cause "unforced" = table 200000 >>= \kept -> mapM_ (evaluate . (kept IntMap.!)) [1 .. 60]
cause "window" = serve 1200000
cause "table" = table 3000000 >>= \kept -> print (IntMap.foldl' (+) 0 kept + IntMap.size kept)
cause "small-table" = table 1000000 >>= \kept -> print (IntMap.foldl' (+) 0 kept + IntMap.size kept)
cause "nub" = print (distinct [1 .. 12000])
cause "string" = print (longWords (concat (replicate 4000 "some words on a line\n")))
cause "monad" = countDown 4000000 >>= print
cause "set" = print (IntSet.size (IntSet.fromList [1 .. 12000]) + 1)
cause "index" = print (byIndex [1 .. 25000])
cause "mean" = print (mean [1 .. 4000000])
cause "overloaded" = print (collatz (100000 :: Int))
cause "specialised" = print (collatzInt 100000)
cause "nap" = mapM_ nap [1 .. 6]
cause "unbuffered" = hSetBuffering stdout NoBuffering >> putStr (replicate 400000 'x')
cause "child" = table 20000 >> callCommand "head -c 200000000 /dev/zero | sha256sum"
cause "own-tvars" = inThreads (replicate 2 (newTVarIO 0 >>= count))
cause "long-transactions" = newTVarIO 0 >>= \shared -> inThreads [countBriskly shared, countSlowly shared]
cause "ticks" = inThreads (replicate 2 (replicateM_ 3000 (threadDelay 1)))
cause "loose-thunks" = print (foldl' (+) 0 (looseThunks 600000))
cause "descend" = print (descend 5000000)
cause "turns" = takeTurns
cause "stall" = stall
cause "side-by-side" = inThreads [void (evaluate (collatzInt (200000 + i))) | i <- [1, 2]]
cause "yield" = inThreads (replicate 4 (replicateM_ 500000 yield))
cause "mapM" = mapM (evaluate . (* 2)) [1 .. 3000000 :: Int] >>= print . length
cause "slices" = slices id
cause "copies" = slices Bytes.copy
cause "churn" = print (churn 2500000)
cause "pause" = table 1500000 >>= \kept -> print (IntMap.size kept) >> threadDelay 300000
cause "two-lines" = getContents >>= \text -> when (length (lines text) /= 2) (fail "no input")
cause "fail-if-tuned" = whenTuned (fail "tuned")
cause "print-if-tuned" = whenTuned (putStrLn "tuned")
cause "dawdle-if-tuned" = whenTuned (void (evaluate (churn 60000000)))
cause mode = fail mode

main :: IO ()
main = getArgs >>= mapM_ cause
