-- A Haskell program for the tests. It prints its arguments, allocates, and then does what the
-- environment variable PROBE says, so that its arguments stay free for the tests.
module Main (main) where

import Control.Concurrent (threadDelay)
import Control.Monad (void, when)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import System.Directory (doesFileExist)
import System.Environment (getArgs, lookupEnv, unsetEnv)
import System.Exit (ExitCode (..), exitWith)
import System.IO
import System.Posix.Process (exitImmediately)
import System.Process (rawSystem)

work :: Int -> IO ()
work n = print (Map.size (foldl' (\m i -> Map.insert (i * 7919 `mod` 10007) i m) Map.empty [1 .. n]))

act :: [String] -> IO ()
act ["noisy"] = hPutStr stderr "first line\nprogress 42"
act ["exit", code] = exitWith (ExitFailure (read code))
act ["close"] = hClose stderr
act ["echo", file] = readFile file >>= hPutStr stderr
act ["tty"] = hIsTerminalDevice stderr >>= print
act ["await", file] = do
  hPutStr stderr "waiting 1"
  let loop = doesFileExist file >>= \there -> when (not there) (threadDelay 10000 >> loop)
  loop
act ["cache", file] = do
  warm <- doesFileExist file
  when (not warm) (work 50000 >> writeFile file "")
act ("spawn" : child : args) = unsetEnv "PROBE" >> rawSystem child args >>= exitWith
act ("spawn-and-vanish" : child : args) = do
  unsetEnv "PROBE"
  void (rawSystem child args)
  hFlush stdout
  exitImmediately ExitSuccess
act _ = return ()

main :: IO ()
main = do
  getArgs >>= print
  lookupEnv "PROBE_WORK" >>= work . maybe 20000 read
  hFlush stdout
  unsetEnv "PROBE_WORK"
  lookupEnv "PROBE" >>= act . maybe [] words
