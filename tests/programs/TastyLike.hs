-- Debian does not package tasty-bench. This takes its option --csv, and writes a table as it does.
import GHC.Stats (getRTSStatsEnabled)
import System.Environment (getArgs)

main :: IO ()
main = do
  arguments <- getArgs
  hasStatistics <- getRTSStatsEnabled
  let memory text = if hasStatistics then text else ""
  case dropWhile (/= "--csv") arguments of
    _ : path : _ ->
      writeFile path . unlines $
        [ "Name,Mean (ps),2*Stdev (ps)" ++ memory ",Allocated,Copied,Peak Memory",
          "All.small,3400,200" ++ memory ",48,0,2097152"
        ]
    _ -> pure ()
