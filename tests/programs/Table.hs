-- All the work is in TableOps, whose code has no symbol at all.
import Control.Exception (evaluate)
import TableOps (table)

main :: IO ()
main = mapM_ (\(_, step) -> evaluate (step 200000000)) table
