-- Eight threads contend for one MVar. No foreign code runs.
import Control.Concurrent
import Control.Monad
main = do
  m <- newMVar (0::Int); ds <- replicateM 8 newEmptyMVar
  forM_ ds $ \d -> forkIO (replicateM_ 20000 (modifyMVar_ m (\x -> return $! foldl (\a b -> (a*3+b) `mod` 1009) x [1..50])) >> putMVar d ())
  mapM_ takeMVar ds
