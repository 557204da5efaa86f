-- Without optimisation, each step takes many frames and thunks to evaluate.
import Control.Monad (replicateM_)
import Data.IORef
import System.Environment (getArgs)

step :: Int -> Int
step n = ((n * 13 + 5) `mod` 999983 * 11 + 1) `mod` 32749

main :: IO ()
main = do
  mode <- getArgs
  counter <- newIORef 0
  if mode == ["chain"]
    then replicateM_ 400000 (modifyIORef counter step) >> readIORef counter >>= print
    else print (foldr (\i rest -> step (rest + i)) 0 [1 .. 400000])
