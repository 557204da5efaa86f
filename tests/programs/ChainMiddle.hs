-- No call here is a tail call, so each leaves a frame.
module ChainMiddle (outer, heavy, light) where

import ChainLeaf (spin)

outer, heavy, light :: Int -> Int
outer seed = 1 + light (heavy (heavy (heavy seed)))
heavy seed = 3 + spin 1000000 seed
light seed = 5 + spin 1000000 seed
{-# NOINLINE outer #-}
{-# NOINLINE heavy #-}
{-# NOINLINE light #-}
