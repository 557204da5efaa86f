-- Heaps with a known holder. The first argument chooses one.
module Main (main, remember, table, waitWith) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.IORef
import qualified Data.Map.Strict as Map
import Foreign.StablePtr
import GHC.Compact
import System.Environment
import System.IO
import System.Mem
import System.Mem.Weak
import System.Posix.Process
import System.Posix.Signals

data Entry = Entry !Int !Int

entries :: Int -> [Entry]
entries count = [Entry i i | i <- [1 .. count]]
{-# NOINLINE entries #-}

total :: [Entry] -> Int
total list = sum [a + b | Entry a b <- list]
{-# NOINLINE total #-}

table :: [Entry]
table = entries 200000
{-# NOINLINE table #-}

lookUp :: Int -> IO ()
lookUp count = print (total (take count table))
{-# NOINLINE lookUp #-}

-- It blocks with the only pointer to its list.
waitWith :: MVar () -> MVar () -> Int -> IO ()
waitWith ready gate count = do
  let list = entries count
  _ <- evaluate (total list)
  putMVar ready ()
  takeMVar gate
  print (length list)
{-# NOINLINE waitWith #-}

-- The server's leak: its sum is never looked at.
remember :: Int -> Int -> Int
remember request sum' = sum' * 3 + request
{-# NOINLINE remember #-}

-- It leaks until its input ends, beside a table that is larger at first but does not grow.
serve :: IO ()
serve = do
  lookUp 200000
  state <- newIORef 0
  _ <- forkIO $ forM_ [0, 500 ..] $ \first -> do
    forM_ [first .. first + 499] $ \request -> modifyIORef state (remember request)
    threadDelay 2000
  putStrLn "ready" >> hFlush stdout
  _ <- getContents >>= evaluate . length
  readIORef state >>= evaluate >> lookUp 1

-- Threads change shared maps, and the sum at the end shows any harm to them.
churn :: Int -> IO ()
churn rounds = do
  results <- forM [1 .. 4] $ \worker -> do
    result <- newEmptyMVar
    _ <- forkIO $ do
      counts <- newIORef Map.empty
      forM_ [1 .. rounds] $ \step -> do
        forM_ [1 .. 2000] $ \i -> modifyIORef' counts (Map.insertWith (+) ((i * step * worker) `mod` 5003) i)
        when (worker == 1) (threadDelay 2000 >> performMajorGC)
      readIORef counts >>= putMVar result . sum . map (uncurry (*)) . Map.toList
    pure result
  mapM takeMVar results >>= print

main :: IO ()
main = do
  args <- getArgs
  case args of
    ["caf", count] -> lookUp (read count) >> performMajorGC >> lookUp (read count)
    ["blocked", count] -> do
      ready <- newEmptyMVar
      gate <- newEmptyMVar
      _ <- forkIO (waitWith ready gate (read count))
      takeMVar ready >> performMajorGC >> putMVar gate ()
    ["shared", count] -> do
      let list = entries (read count)
      gate <- newEmptyMVar
      _ <- forkIO (takeMVar gate >> print (length list))
      print (total list) >> yield >> performMajorGC >> print (length (drop 1 list)) >> putMVar gate ()
    ["beside", count] -> do
      lookUp 200000
      more <- newIORef []
      forM_ [1 .. 4] $ \step -> do
        let list = entries (read count + step)
        total list `seq` modifyIORef more (list :)
        threadDelay 20000 >> performMajorGC
      readIORef more >>= print . length >> lookUp 1
    ["weak", count] -> do
      let list = entries (read count)
      key <- newIORef ()
      weak <- total list `seq` mkWeakIORef key (print (length list))
      performMajorGC >> deRefWeak weak >>= print . (== Just key) >> finalize weak
    ["cache", count] -> do
      let list = entries (read count)
      cache <- newEmptyMVar
      _ <- newStablePtr cache
      evaluate list >>= \key -> mkWeakPtr key Nothing >>= putMVar cache
      print (total list) >> performMajorGC >> print (length list)
    ["two", one, other] -> do
      held <- newIORef (entries (read other))
      _ <- newStablePtr held
      readIORef held >>= print . total
      let list = entries (read one)
      print (total list) >> performMajorGC >> print (length list)
    ["finished", count] -> do
      threads <- replicateM (read count) (forkIO (pure ()) <* yield)
      performMajorGC >> print (length (show threads))
    ["compact", count] -> do
      region <- compact (entries (read count))
      performMajorGC >> print (total (getCompact region))
    ["deaf", count] -> do
      blockSignals fullSignalSet >> lookUp (read count) >> performMajorGC
      print (total (entries 1000)) >> unblockSignals fullSignalSet >> lookUp 1
    ["fork", count] -> do
      lookUp 200000 >> replicateM_ 5 performMajorGC
      child <- forkProcess (replicateM_ (read count) performMinorGC)
      void (getProcessStatus True False child)
    -- The runtime's own censuses need its timer to be scheduled while the list is alive.
    ["busy", count] -> do
      let list = entries (read count)
      forM_ [1 .. 3000] $ \step -> evaluate (total (drop step (reverse list)))
      print (length list)
    ["churn", rounds] -> churn (read rounds)
    ["idle"] -> putStrLn "ready" >> hFlush stdout >> getContents >>= print . length
    _ -> serve
