-- Stacks MODE SECONDS: work under one shape of stack, for about that much CPU time.
module Main (main, dive, ping, pong, power, churn, callUnsafe, callSafe, idle) where

import ChainLeaf (spin)
import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Foreign hiding (void)
import Foreign.C
import System.CPUTime (getCPUTime)
import System.Environment (getArgs)

foreign import ccall unsafe "memset" unsafeFill :: Ptr Word8 -> CInt -> CSize -> IO (Ptr Word8)
foreign import ccall safe "memset" safeFill :: Ptr Word8 -> CInt -> CSize -> IO (Ptr Word8)
foreign import ccall safe "qsort" sortBytes :: Ptr Word8 -> CSize -> CSize -> FunPtr Order -> IO ()
foreign import ccall "wrapper" wrapOrder :: Order -> IO (FunPtr Order)

type Order = Ptr Word8 -> Ptr Word8 -> IO CInt

dive, ping, pong :: IO Int -> Int -> IO Int
dive work 0 = work
dive work depth = dive work (depth - 1) >>= \n -> return $! n + 1
ping work 0 = work
ping work depth = pong work (depth - 1) >>= \n -> return $! n + 1
pong work depth = ping work depth >>= \n -> return $! n + 2
{-# NOINLINE dive #-}
{-# NOINLINE ping #-}
{-# NOINLINE pong #-}

power, churn :: Int -> Int
power seed = 1 + fromInteger ((3 + toInteger seed) ^ (2000000 :: Int) `mod` 1000003)
churn seed = 1 + Map.size (foldl' (\m i -> Map.insert ((i + seed) * 7919 `mod` 1000003) i m) Map.empty [1 .. 100000])
{-# NOINLINE power #-}
{-# NOINLINE churn #-}

callUnsafe, callSafe :: Ptr Word8 -> IO Bool
callUnsafe bytes = unsafeFill bytes 1 1000000 >>= \end -> return $! end == bytes
callSafe bytes = safeFill bytes 1 1000000 >>= \end -> return $! end == bytes
{-# NOINLINE callUnsafe #-}
{-# NOINLINE callSafe #-}

idle :: MVar Int -> IO Int
idle gate = readMVar gate >>= \n -> return $! n + 1
{-# NOINLINE idle #-}

-- The collector moves the stack of the thread that is in C, and those of idle ones take its place.
serve :: Ptr Word8 -> IO ()
serve bytes = do
  done <- newEmptyMVar
  _ <- forkIO (safeFill bytes 1 200000000 >> putMVar done ())
  let wait = do
        gate <- newEmptyMVar
        replicateM_ 300 (forkIO (idle gate >>= \n -> when (n == 0) (print n)))
        threadDelay 1000
        putMVar gate 1
        tryTakeMVar done >>= maybe wait return
  wait

step :: String -> Int -> IO ()
step "spin" seed = void (evaluate (spin 2000000 seed))
step "gmp" seed = void (evaluate (power seed))
step "churn" seed = void (evaluate (churn seed))
step "unsafe" _ = allocaBytes 1000000 (replicateM_ 100 . callUnsafe)
step "safe" _ = allocaBytes 1000000 (replicateM_ 100 . callSafe)
step "server" _ = bracket (mallocBytes 200000000) free serve
step "tiny" _ = allocaBytes 1 (\bytes -> replicateM_ 100000 (safeFill bytes 1 1))
step "callback" seed = allocaBytes 100 $ \bytes -> do
  order <- wrapOrder (\_ _ -> evaluate (fromIntegral (spin 20000 seed `mod` 3) - 1) >> return 0)
  sortBytes bytes 100 1 order
  freeHaskellFunPtr order
step "exceptions" seed = forM_ [1 .. 20000] $ \n ->
  (dive (evaluate (spin 50 (seed + n)) >> throwIO Overflow) 20 `finally` return ()) `catch` \Overflow -> return 0
step mode _ = fail mode

main :: IO ()
main = do
  [mode, seconds] <- getArgs
  let loop work seed = do
        step work seed
        now <- getCPUTime
        if fromIntegral now < read seconds * (1e12 :: Double) then loop work (seed + 1) else return 0
  void $ case mode of
    "deep" -> dive (loop "spin" 0) 1000000
    "shallow" -> dive (loop "spin" 0) 10
    "mutual" -> ping (loop "spin" 0) 500
    _ -> loop mode 0
