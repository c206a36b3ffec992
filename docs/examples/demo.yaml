# Replies for the scripted provider. No model is involved, but every tool call really runs.
# It makes the folder skein-demo/ in the workspace and changes nothing else.
#
#   skein -m scripted/docs/examples/demo.yaml --permissions full -p "fix the failing test"
#   skein --continue -p "what did you just run?"

- text: There is no project here yet, so I will write a small one with a bug in it.
  calls:
    - name: write
      arguments:
        path: skein-demo/sum.sh
        content: |
          # Prints the sum of its arguments.
          total=0
          for number in "$@"; do
            total=$((total - number))
          done
          echo "$total"
    - name: write
      arguments:
        path: skein-demo/test.sh
        content: |
          got=$(sh "$(dirname "$0")/sum.sh" 1 2 3)
          if [ "$got" != 6 ]; then
            echo "FAIL: 1 + 2 + 3 gave $got"
            exit 1
          fi
          echo "PASS"

- calls:
    - name: bash
      arguments: { command: sh skein-demo/test.sh }

- text: The test fails. I will look at how the total is worked out.
  calls:
    - name: grep
      arguments: { pattern: "total=" }
    - name: read
      arguments: { path: skein-demo/sum.sh }

- text: It subtracts where it should add.
  calls:
    - name: edit
      arguments:
        path: skein-demo/sum.sh
        old_text: total - number
        new_text: total + number

- calls:
    - name: bash
      arguments: { command: sh skein-demo/test.sh }

- "`skein-demo/sum.sh` subtracted each number. It adds them now, and the test passes."

# The second turn.
- calls:
    - name: recall
      arguments: { query: FAIL }

- I ran `sh skein-demo/test.sh` twice. It failed before the edit and passed after it.
