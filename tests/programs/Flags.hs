-- Prints what the runtime made of its flags, the program's arguments, and its state in the kernel.
import Data.List (isPrefixOf)
import GHC.RTS.Flags
import System.Environment

main :: IO ()
main = do
  flags <- getGCFlags
  print (minAllocAreaSize flags * 4096, generations flags)
  getArgs >>= print
  lookupEnv "GHCRTS" >>= print
  status <- lines <$> readFile "/proc/self/status"
  putStr (unlines [line | line <- status, any (`isPrefixOf` line) ["TracerPid", "SigBlk"]])
