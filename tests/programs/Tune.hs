-- Tune MODE: a program whose costs depend on the runtime's flags. The first modes are real work.
-- The others misbehave under certain flags, or report a made-up cost that depends on nothing else.
import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Foreign (fillBytes, mallocBytes)
import Foreign.C
import GHC.Clock (getMonotonicTimeNSec)
import GHC.RTS.Flags
import System.Environment
import System.Exit
import System.IO
import System.Mem (performMajorGC)

foreign import ccall "raise" raise :: CInt -> IO CInt
foreign import ccall unsafe "usleep" blockEverything :: CUInt -> IO CInt

table :: Int -> Int -> Map.Map Int Int
table size seed = foldl' (\m i -> Map.insert ((i + seed) * 7919 `mod` 1000003) i m) Map.empty [1 .. size]

-- Each list outlives a small nursery, and so is copied, but dies within a large one.
churn :: Int -> Int
churn seed = let xs = [seed .. seed + 30000] in foldl' (+) 0 (reverse xs) + length xs
{-# NOINLINE churn #-}

-- A factor between 1 and 3 that differs from run to run.
noise :: IO Double
noise = (\now -> 1 + fromIntegral (now `div` 1000 `mod` 101) / 50) <$> getMonotonicTimeNSec

main :: IO ()
main = do
  mode : rest <- getArgs
  gc <- getGCFlags
  let nursery = fromIntegral (minAllocAreaSize gc) / 256 :: Double -- In MiB.
      -- It is least with -A32m -F4, and no other flag changes it.
      cost = 100 * (1 + abs (logBase 2 nursery - 5)) * (1 + abs (logBase 2 (oldGenFactor gc) - 2))
      report value = writeFile "cost.tsv" ("cost\t" ++ show (value :: Double) ++ "\n")
  case mode of
    "churn" -> print (sum (map churn [1 .. 50]))
    "hold" -> print (sum (table 60000 0))
    "hold-long" -> do
      -- Copying the whole list takes far longer than any minor collection does.
      let numbers = [1 .. 1500000 + length rest]
      print (sum numbers + length numbers)
    "replace" -> do
      -- Each list lives long enough to be promoted, and is then garbage in the old generation.
      held <- evaluate (table 15000 0)
      print (sum (map churn [1 .. 20]) + sum held)
      hSetBuffering stderr LineBuffering
      readFile "/proc/self/status" >>= hPutStr stderr
    "stall" -> do
      -- The concurrent collector finishes marking during a call that it must wait for.
      held <- evaluate (table 50000 0)
      replicateM_ 2 (threadDelay 50000 >> performMajorGC >> blockEverything 300000)
      print (sum held)
    "show" -> print (nursery, oldGenFactor gc, generations gc, maxStkSize gc)
    "cost" -> report cost >> putStrLn "done"
    "flat" -> report 1 >> putStrLn "done"
    "flat-and-large" -> report 1 >> print (sum (map churn [1 .. 30]))
    "input" -> report cost >> getContents >>= \text -> when (text /= "hello\n") exitFailure
    "clock" -> report cost >> getMonotonicTimeNSec >>= print
    "noisy" -> appendFile "runs" "." >> noise >>= report . (* sqrt cost)
    "arguments" -> report cost >> print rest
    "sleep" -> threadDelay 100000000
    "fail" -> report cost >> hPutStrLn stderr "no good" >> exitWith (ExitFailure 3)
    "fragile" -> do
      report cost
      when (nursery == 256) (void (raise 11))
      when (nursery == 64) (threadDelay 100000000)
      when (nursery == 32) (putStrLn "surprise")
      when (nursery == 0.25) (hPutStrLn stderr "too small" >> exitFailure)
      putStrLn "done"
    "greedy" -> do
      report cost
      when (nursery == 64) $ forM_ [1 .. 200 :: Int] $ \_ -> do
        mallocBytes 10000000 >>= \bytes -> fillBytes bytes 1 10000000
        appendFile "taken" "."
        threadDelay 2000
    "lucky" -> do
      -- The gain is there only while the runtime keeps statistics, as in the search.
      report (case giveStats gc of NoGCStats -> 100; _ -> cost)
    "unlucky" -> do
      -- Only -A4m gains, and its first run is disturbed.
      when (nursery == 4) (appendFile "runs" ".")
      isFirst <- if nursery == 4 then (== 1) . length <$> readFile "runs" else pure False
      report (if isFirst then 200 else if nursery == 4 then 90 else 100)
    "erratic" -> case giveStats gc of
      NoGCStats -> report 1
      _ -> noise >>= report
    _ -> fail mode
