-- Chain SECONDS: main calls outer, then heavy three times and light once, and each of those calls spin.
module Main (main) where

import ChainMiddle (outer)
import Control.Exception (evaluate)
import Control.Monad (foldM, when)
import System.CPUTime (getCPUTime)
import System.Environment (getArgs)

main :: IO ()
main = do
  [seconds] <- getArgs
  let loop seed = do
        next <- foldM (\value _ -> evaluate (outer value)) seed [1 .. 10 :: Int]
        now <- getCPUTime
        when (fromIntegral now < read seconds * (1e12 :: Double)) (loop next)
  loop 0
