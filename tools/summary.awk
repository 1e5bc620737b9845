# Condenses `go test -v`: a line for each package that passes, the output of
# those that fail, and a count. With strict=1, a skipped test is a failure.

/^ *--- PASS/ { passed++; next }
/^ *--- FAIL/ { failed++ }
/^ *--- SKIP/ { skipped++; print; next }
/^=== (RUN|PAUSE|CONT|NAME)/ || /^\?[ ]+\t/ { next }
/^ok[ ]+\t/ { lines = 0 }
{ held[lines++] = $0 }
/^(ok[ ]+|FAIL)\t/ { release() }

function release(i) {
  for (i = 0; i < lines; i++) print held[i]
  lines = 0
  fflush()
}

END {
  release()
  printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
  if (strict && skipped) {
    print "No test may be skipped under CI."
    exit 1
  }
}
