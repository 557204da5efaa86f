module Shop.Catalogue (Catalogue, catalogue, cost) where

import qualified Data.Map as Map

newtype Catalogue = Catalogue (Map.Map String Int)

code :: Int -> String
code item = "item-" ++ show item

catalogue :: Int -> Catalogue
catalogue size = Catalogue (Map.fromList [(code item, item `mod` 97 + 3) | item <- [0 .. size]])

cost :: Catalogue -> Int -> Int
cost (Catalogue costs) item = Map.findWithDefault 0 (code item) costs
