-- Summarises the log of a web server, in one pass.
-- Usage: weblog REQUESTS
module Main (main) where

import Data.List (foldl')
import System.Environment (getArgs)
import Traffic
import Visitors

-- The visitor, the page, and the number of bytes that were sent.
data Request = Request !Int !Int !Int

data Summary = Summary !Visitors !Traffic

-- A made-up log stands in for a file.
madeUpLog :: Int -> [Request]
madeUpLog total = [Request (n * 7919 `mod` 1201) (n `mod` 50) (n `mod` 9000) | n <- [1 .. total]]

record :: Summary -> Request -> Summary
record (Summary visitors traffic) (Request visitor page bytes) =
  Summary (addVisitor visitor visitors) (addHit page bytes traffic)

main :: IO ()
main = do
  [total] <- getArgs
  let Summary visitors traffic = foldl' record (Summary mempty mempty) (madeUpLog (read total))
  putStrLn (show (length visitors) ++ " visitors; the heaviest page averages " ++ show (heaviest traffic) ++ " bytes")
