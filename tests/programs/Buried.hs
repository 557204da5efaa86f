-- A chain of thunks beside two buffers, and idle threads that "stay" or "end" before it is evaluated.
-- One major collection sees the whole chain and the early buffer. The next sees a stack and both buffers.
module Main (main, step) where

import Control.Concurrent
import Control.Monad
import Data.IORef
import Foreign (ForeignPtr, Word8, mallocForeignPtrBytes, touchForeignPtr)
import System.Environment
import System.IO.Unsafe
import System.Mem

step :: Int -> Int -> Int
step i total = total * 3 + i
{-# NOINLINE step #-}

-- It is evaluated last, when the stack is deepest.
collecting :: Int -> Int
collecting value = unsafePerformIO (performMajorGC >> pure value)
{-# NOINLINE collecting #-}

buffer :: String -> IO (ForeignPtr Word8)
buffer = mallocForeignPtrBytes . read

main :: IO ()
main = do
  [count, threads, fate, earlyBytes, lateBytes] <- getArgs
  gate <- newEmptyMVar
  replicateM_ (read threads) (forkIO (readMVar gate))
  yield
  early <- buffer earlyBytes
  total <- newIORef (collecting (read count))
  forM_ [1 .. read count] $ \i -> modifyIORef total (step i)
  performMajorGC
  when (fate == "end") (putMVar gate () >> yield)
  late <- buffer lateBytes
  readIORef total >>= print
  mapM_ touchForeignPtr [early, late]
  void (tryPutMVar gate ())
