-- It allocates more for each larger number on its input.
main :: IO ()
main = do
  number <- readLn
  print (length (show (product [1 .. 500 + 100 * number :: Integer])))
