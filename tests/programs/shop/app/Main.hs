-- shop ORDERS: prices that many orders, and prints the length of the report on them.
module Main (main) where

import Paths_shop (getDataFileName)
import Shop.Catalogue (catalogue)
import Shop.Pricing (price)
import Shop.Report (report)
import System.Environment (getArgs)

orders :: Int -> [[Int]]
orders count = [[(n * 7919 + k * 104729) `mod` 5000 | k <- [1 .. 12]] | n <- [1 .. count]]

main :: IO ()
main = do
  getDataFileName "greeting.txt" >>= readFile >>= putStr
  count <- read . head . (++ ["100"]) <$> getArgs
  let items = catalogue 5000
  print (length (report (map (price items) (orders count))))
