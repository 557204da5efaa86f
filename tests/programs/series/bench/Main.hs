{-# LANGUAGE CPP #-}

#ifdef TASTY
import Test.Tasty.Bench
#else
import Criterion.Main
#endif
import Series

main :: IO ()
main =
  defaultMain
    [ bgroup "fibonacci" [bench "22" (whnf fibonacci 22)],
      bench "sorted, \"small\"" (nf sorted 200),
      bench "total" (whnf total 1000)
    ]
