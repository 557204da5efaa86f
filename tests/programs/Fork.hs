-- The child allocates much and the parent little, and both write a report.
module Main (main) where

import System.Posix.Process (forkProcess, getProcessStatus)

main :: IO ()
main = do
  child <- forkProcess (print (length (show (product [1 .. 8000 :: Integer]))))
  getProcessStatus True False child >>= print
