-- Waits MODE: threads that wait for known times, each under a function of its own.
module Main (main, napShort, napLong, awaitShort, awaitLong, retrying, reading, calling, blocking, busy) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Foreign.C
import Foreign.Marshal (allocaBytes)
import GHC.Clock (getMonotonicTime)
import GHC.Conc (TVar, atomically, labelThread, newTVarIO, readTVar, retry, writeTVar)
import System.Environment (getArgs)
import System.IO
import System.Posix.IO
import System.Posix.Types (Fd)

foreign import ccall safe "usleep" safeSleep :: CUInt -> IO CInt
foreign import ccall unsafe "epoll_create1" newEpoll :: CInt -> IO CInt
foreign import ccall unsafe "epoll_wait" unsafeWait :: CInt -> CString -> CInt -> CInt -> IO CInt
foreign import ccall safe "getrandom" fillRandomly :: CString -> CSize -> CUInt -> IO CLong
foreign import ccall safe "memset" fill :: CString -> CInt -> CSize -> IO CString
foreign import ccall unsafe "usleep" unsafeSleep :: CUInt -> IO CInt

-- Each does something after its wait, so that it has a frame on the stack meanwhile.
napShort, napLong, calling, blocking :: Int -> IO Int
napShort n = threadDelay 100000 >> (return $! n + 1)
napLong n = threadDelay 300000 >> (return $! n + 2)
calling n = safeSleep 200000 >>= \result -> return $! n + fromIntegral result
blocking n = unsafeSleep 200000 >>= \result -> return $! n + fromIntegral result
{-# NOINLINE napShort #-}
{-# NOINLINE napLong #-}
{-# NOINLINE calling #-}
{-# NOINLINE blocking #-}

awaitShort, awaitLong :: MVar Int -> IO Int
awaitShort box = takeMVar box >>= \n -> return $! n + 3
awaitLong box = (takeMVar box `onException` putMVar box 0) >>= \n -> return $! n + 4
{-# NOINLINE awaitShort #-}
{-# NOINLINE awaitLong #-}

retrying :: TVar Int -> IO Int
retrying var = atomically (readTVar var >>= \n -> if n == 0 then retry else return n) >>= \n -> return $! n + 5
{-# NOINLINE retrying #-}

reading :: Fd -> Int -> IO Int
reading fd n = threadWaitRead fd >> (return $! n + 6)
{-# NOINLINE reading #-}

busy :: Double -> IO Int
busy end = getMonotonicTime >>= \now ->
  if now > end then return 0 else evaluate (length (concatMap show [1 .. round now `mod` 2 + 5000 :: Int])) >> busy end
{-# NOINLINE busy #-}

spawn :: String -> IO Int -> IO ()
spawn label action = forkIO (action >>= \n -> when (n < 0) (print n)) >>= (`labelThread` label)

-- The main thread naps for 0.4 s and then for 1.2 s, while the other waits for it.
naps :: IO ()
naps = do
  box <- newEmptyMVar
  spawn "waiter" (sum <$> replicateM 4 ((+) <$> awaitShort box <*> awaitLong box))
  forM_ [1 .. 4] $ \n -> (napShort n >>= putMVar box) >> (napLong n >>= putMVar box)

-- These two threads wait until the program ends.
idlers :: IO (IO ())
idlers = do
  var <- newTVarIO 0
  (input, _) <- createPipe
  spawn "retrier" (retrying var)
  spawn "reader" (reading input 0)
  return (atomically (writeTVar var 1))

-- Starts many threads, and lets each of them go to sleep.
sleepers :: Int -> IO ()
sleepers count = replicateM_ count (spawn "sleeper" (0 <$ threadDelay 60000000)) >> yield

-- Sleeps and then computes. Returns for how long it computed.
burst :: IO Double
burst = do
  threadDelay 2000
  start <- getMonotonicTime
  _ <- busy (start + 0.001)
  subtract start <$> getMonotonicTime

-- Computes until the time given, and often lets the other threads run.
yielding :: Double -> IO ()
yielding end = getMonotonicTime >>= \now -> when (now < end) (busy (now + 0.00002) >> yield >> yielding end)

run :: String -> IO ()
run "naps" = naps
run "reasons" = idlers >>= \release -> yield >> foldM (\n _ -> calling n >>= blocking) 0 [1 .. 3 :: Int] >>= print >> release
run "crowd" = do
  end <- (+ 1) <$> getMonotonicTime
  done <- newEmptyMVar
  replicateM_ 2 (spawn "worker" (busy end >>= \n -> n <$ putMVar done n))
  awaitShort done >> void (awaitShort done)
run "epoll" = pollNothing 1000
run "timed" = do
  putStrLn "ready" >> hFlush stdout
  start <- getMonotonicTime
  pollNothing 3000
  getMonotonicTime >>= print . subtract start
run "hog" = replicateM_ 3 (spawn "caller" (calling 0)) >> threadDelay 20000 >> unsafeSleep 1000000 >>= print
run "random" = allocaBytes 32000000 (\bytes -> replicateM 8 (fillRandomly bytes 32000000 0)) >>= print . sum
run "pool" = replicateM_ 300 (spawn "caller" (fromIntegral <$> safeSleep 9000000)) >> getMonotonicTime >>= busy . (+ 1) >>= print
run "sleepers" = sleepers 3000 >> threadDelay 2000000
run "late" = napShort 0 >> sleepers 3000 >> threadDelay 300000
run "calls" = sleepers 600 >> allocaBytes 32000000 (\bytes -> replicateM_ 1200 (threadDelay 1000 >> fill bytes 1 32000000))
run "turns" = napShort 0 >> spawn "sleeper" (forever (unsafeSleep 20 >> yield)) >> getMonotonicTime >>= yielding . (+ 2)
run "bursts" = sleepers 1000 >> replicateM 1500 burst >>= print . sum
run "serve" = idlers >>= \release -> putStrLn "ready" >> hFlush stdout >> getLine >> release
run mode = fail mode

pollNothing :: CInt -> IO ()
pollNothing ms = newEpoll 0 >>= \fd -> allocaBytes 16 (\events -> unsafeWait fd events 1 ms) >>= print

main :: IO ()
main = getArgs >>= mapM_ run
