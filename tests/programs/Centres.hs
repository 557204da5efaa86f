-- Two cost centres whose work is set apart: `Centres 26 9000` runs fib 26, and prints the digits of 9000!.
import System.Environment (getArgs)

fib :: Int -> Integer
fib n = if n < 2 then 1 else fib (n - 1) + fib (n - 2)

größe :: Int -> Int
größe n = length (show (product [1 .. toInteger n]))

main :: IO ()
main = do
  [a, b] <- map read <$> getArgs
  print (fib a)
  print (größe b)
