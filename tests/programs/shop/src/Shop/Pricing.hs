module Shop.Pricing (price) where

import Data.List (sort, subsequences)
import Shop.Catalogue (Catalogue, cost)

-- The best discount is found by trying every bundle of the cheapest items.
discount :: [Int] -> Int
discount costs = maximum (map saving (subsequences (take 6 (sort costs))))
  where
    saving bundle = sum bundle * length bundle `mod` 23
{-# NOINLINE discount #-}

price :: Catalogue -> [Int] -> Int
price items order = sum costs - discount costs
  where
    costs = map (cost items) order
