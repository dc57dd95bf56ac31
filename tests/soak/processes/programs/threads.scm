;; The collector stops threads by signals, again and again, while they are in the middle of huge calls.
(use-modules (ice-9 threads))

(define (churn seed)
  (let ((modulus (- (expt 3 2000) seed)))
    (let loop ((turn 0) (x (expt (+ seed 5) 1000)))
      (if (= turn 60)
          (string->number (number->string (exact-integer-sqrt x)))
          (loop (+ turn 1) (modulo (* x (+ x turn)) modulus))))))

(define threads (map (lambda (seed) (call-with-new-thread (lambda () (churn seed)))) '(1 2 4 5)))

(let collect ()
  (gc)
  (usleep 1000)
  (unless (and-map thread-exited? threads) (collect)))

(for-each (lambda (thread) (display (join-thread thread)) (newline)) threads)
