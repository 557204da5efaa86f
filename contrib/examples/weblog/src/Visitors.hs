-- The different visitors that have been seen.
module Visitors (Visitors, addVisitor) where

type Visitors = [Int]

isKnown :: Int -> Visitors -> Bool
isKnown _ [] = False
isKnown visitor (first : rest) = visitor == first || isKnown visitor rest

addVisitor :: Int -> Visitors -> Visitors
addVisitor visitor seen = if isKnown visitor seen then seen else visitor : seen
