main :: IO ()
main = putStrLn "closed"
