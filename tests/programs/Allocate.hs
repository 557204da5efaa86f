{-# LANGUAGE BangPatterns, CPP #-}
-- Allocation with known shares, beyond those of Split.hs. The first argument chooses how.
module Main (main, cells, greedy, modest, huge, odds, lazily, pinned, unpinned, buffer, wide) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import qualified Data.ByteString.Internal as B
import qualified Data.ByteString.Short as S
import GHC.Compact
import System.Environment
import System.IO
import System.Mem

data List = End | Cell !Int !List

-- It allocates 24 bytes for each of COUNT.
cells :: Int -> Int
cells count = go count End
  where
    go 0 list = first list
    go i list | i `rem` 64 == 0 = first list `seq` go (i - 1) (Cell i End)
              | otherwise = go (i - 1) (Cell i list)
{-# NOINLINE cells #-}

first :: List -> Int
first End = 0
first (Cell i _) = i
{-# NOINLINE first #-}

greedy, modest, huge, odds, lazily :: Int -> Int
greedy step = cells (30000 + step `rem` 2) + 1
{-# NOINLINE greedy #-}
modest step = cells (10000 + step `rem` 2) + 1
{-# NOINLINE modest #-}
huge bytes = case B.toForeignPtr (B.unsafeCreate bytes (\_ -> pure ())) of (_, _, size) -> size + 1
{-# NOINLINE huge #-}
-- Two of these arrays do not fit in a block, which is left half empty.
odds step = let !bytes = pinned step; !size = unpinned bytes in size + 1
{-# NOINLINE odds #-}
lazily step = sum (map first (pairs step 1000))
{-# NOINLINE lazily #-}

-- It makes a large object.
buffer :: Int -> Int
buffer step = B.unsafeCreate (240000 + step `rem` 2) (\_ -> pure ()) `seq` step
{-# NOINLINE buffer #-}

#define TIMES_8 step : step : step : step : step : step : step : step :
#define TIMES_64 TIMES_8 TIMES_8 TIMES_8 TIMES_8 TIMES_8 TIMES_8 TIMES_8 TIMES_8

-- It asks for 256 list cells at once, which is more than a block holds.
wide :: Int -> [Int]
wide step = TIMES_64 TIMES_64 TIMES_64 TIMES_64 []
{-# NOINLINE wide #-}

pinned :: Int -> B.ByteString
pinned step = B.unsafeCreate (2100 + step `rem` 2) (\_ -> pure ())
{-# NOINLINE pinned #-}

unpinned :: B.ByteString -> Int
unpinned bytes = S.length (S.toShort bytes) + 1
{-# NOINLINE unpinned #-}

-- Nearly all its bytes are allocated as its thunks are entered.
pairs :: Int -> Int -> [List]
pairs _ 0 = []
pairs !step count = Cell step (Cell count (Cell step (Cell count (Cell step (Cell count End))))) : pairs step (count - 1)
{-# NOINLINE pairs #-}

repeatedly :: Int -> (Int -> Int) -> IO ()
repeatedly rounds work = forM_ [1 .. rounds] (evaluate . work)
{-# NOINLINE repeatedly #-}

main :: IO ()
main = do
  [mode, count] <- getArgs
  let rounds = read count
  case mode of
    "threads" -> do
      done <- newEmptyMVar
      forM_ (zip [0 ..] [greedy, modest, greedy, modest]) $ \(capability, work) ->
        forkOn (capability `div` 2) (repeatedly rounds work >> putMVar done ())
      replicateM_ 4 (takeMVar done)
    -- One array has a quarter of the bytes.
    "huge" -> repeatedly rounds greedy >> evaluate (huge (480000 * rounds)) >> repeatedly rounds greedy
    "buffers" -> repeatedly rounds (\step -> greedy step + buffer step)
    "burst" -> repeatedly 100 buffer >> void (evaluate (huge rounds))
    "rivals" -> do
      done <- newEmptyMVar
      _ <- forkOn 0 (repeatedly rounds greedy >> putMVar done ())
      _ <- forkOn 1 (repeatedly rounds (\step -> modest step + buffer step) >> putMVar done ())
      replicateM_ 2 (takeMVar done)
    -- It allocates too slowly to fill a large nursery.
    "server" -> do
      _ <- forkIO (forever (repeatedly 1 greedy >> repeatedly 1 buffer >> threadDelay rounds))
      putStrLn "ready" >> hFlush stdout >> getContents >>= print . length
    -- So many idle threads on the first capability hide the one that shows the second.
    "crowd" -> do
      _ <- forkOn 0 (forever (repeatedly 10 modest >> threadDelay 5000))
      _ <- forkOn 1 (forever (repeatedly 10 greedy >> threadDelay 5000))
      stop <- newEmptyMVar
      threadDelay 100000
      replicateM_ rounds (forkOn 0 (readMVar stop) >> yield)
      replicateM_ 2 performGC
      putStrLn "ready" >> hFlush stdout >> getContents >>= print . length >> putMVar stop ()
    -- Two capabilities work in short bursts, of 43 and 14 MB.
    "bursts" -> do
      let burst capability work = do
            done <- newEmptyMVar
            _ <- forkOn capability (repeatedly 60 work >> putMVar done ())
            takeMVar done >> threadDelay rounds
      _ <- forkIO (forever (burst 0 greedy >> burst 3 modest))
      putStrLn "ready" >> hFlush stdout >> getContents >>= print . length
    -- Late in the run, it adds a capability, which then allocates two thirds of the bytes.
    "growing" -> do
      done <- newEmptyMVar
      repeatedly rounds modest >> threadDelay 500000
      count <- getNumCapabilities
      setNumCapabilities (count + 1)
      forM_ [(0, modest), (count, greedy)] $ \(capability, work) ->
        forkOn capability (replicateM_ 20 (threadDelay 20000 >> repeatedly (rounds `div` 10) work) >> putMVar done ())
      replicateM_ 2 (takeMVar done)
    -- It adds one among thousands of idle threads, while the first capability collects.
    "growing-crowd" -> do
      done <- newEmptyMVar
      stop <- newEmptyMVar
      replicateM_ 5000 (forkOn 0 (readMVar stop) >> yield)
      _ <- forkOn 0 (repeatedly (3 * rounds) modest >> putMVar done ())
      threadDelay 50000
      setNumCapabilities 2
      _ <- forkOn 1 (repeatedly rounds greedy >> putMVar done ())
      replicateM_ 2 (takeMVar done) >> putMVar stop ()
    "compacting-server" -> do
      let list = [1 .. 100000] :: [Int]
      _ <- forkIO (forever (compact list >> repeatedly 1 modest >> threadDelay rounds))
      putStrLn "ready" >> hFlush stdout >> getContents >>= print . length
    "sequence" -> repeatedly rounds greedy >> repeatedly (3 * rounds) modest
    "phases" -> repeatedly 300 greedy >> repeatedly rounds buffer >> repeatedly 900 modest
    "compact" -> do
      let list = [1 .. 100000] :: [Int]
      replicateM_ rounds (compact list) >> repeatedly 300 greedy
    "wide" -> repeatedly rounds (\step -> head (wide step) + cells (1000 + step `rem` 2))
    "only-wide" -> repeatedly 100 greedy >> repeatedly rounds (head . wide)
    "odds" -> repeatedly rounds odds
    _ -> repeatedly rounds lazily
