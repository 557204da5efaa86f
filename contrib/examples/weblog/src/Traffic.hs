-- What each page has sent.
module Traffic (Traffic, addHit, heaviest) where

import qualified Data.IntMap.Strict as IntMap

data Page = Page {hits :: Int, sent :: Int}

type Traffic = IntMap.IntMap Page

addHit :: Int -> Int -> Traffic -> Traffic
addHit page bytes traffic = case IntMap.findWithDefault (Page 0 0) page traffic of
  Page count total -> IntMap.insert page (Page (count + 1) (total + bytes)) traffic

-- The largest of the pages' mean sizes.
heaviest :: Traffic -> Int
heaviest traffic = maximum [sent page `div` hits page | page <- IntMap.elems traffic]
