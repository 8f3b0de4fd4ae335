title: "From a world to an installable pipeline"
description: >-
  `spacy project run all` checks a world, generates labelled dialogues about it, trains on them, evaluates the result and
  packages it as a wheel. `spacy project run logs` annotates a folder of logs. Neither needs a network.
  docs/training.md shows how to run them on your own world.

vars:
  world: "corpus/town/world.json"
  # A labelled log that training never sees.
  test: "corpus/town/log.jsonl"
  # The folder of logs to annotate, and options for reading them, such as "--column text=Line".
  logs: "corpus/town"
  log_options: ""
  name: "town"
  version: "0.1.0"
  dialogues: 1000
  seed: 0

directories: ["outputs/generated", "outputs/scores", "outputs/packages"]

workflows:
  all: [check, generate, train, evaluate, package]
  logs: [check, generate, train, annotate]

commands:
  - name: check
    help: "Stop if the world has errors"
    script:
      - 'python -m spacy_disambig check "${vars.world}"'
    deps: ["${vars.world}"]

  - name: generate
    help: "Write labelled dialogues about the world"
    script:
      - >-
        python -m spacy_disambig generate "${vars.world}" --dialogues ${vars.dialogues} --seed ${vars.seed}
        -o outputs/generated/train.jsonl --dev outputs/generated/dev.jsonl
    deps: ["${vars.world}"]
    outputs: ["outputs/generated/train.jsonl", "outputs/generated/dev.jsonl"]

  - name: train
    help: "Train on the generated dialogues. Labelled logs of your own teach more: docs/training.md"
    script:
      - >-
        python -m spacy train configs/train.cfg --output outputs/trained --paths.world "${vars.world}"
        --paths.train outputs/generated/train.jsonl --paths.dev outputs/generated/dev.jsonl
    deps: ["configs/train.cfg", "${vars.world}", "outputs/generated/train.jsonl", "outputs/generated/dev.jsonl"]
    outputs: ["outputs/trained/model-best"]

  - name: evaluate
    help: "Measure the trained pipeline on the generated dev set, then on the test log"
    script:
      - >-
        python -m spacy_disambig evaluate outputs/trained/model-best outputs/generated/dev.jsonl
        -o outputs/scores/dev.json
      - 'python -m spacy_disambig evaluate outputs/trained/model-best "${vars.test}" -o outputs/scores/test.json'
    deps: ["outputs/trained/model-best", "outputs/generated/dev.jsonl", "${vars.test}"]
    outputs: ["outputs/scores/dev.json", "outputs/scores/test.json"]

  - name: package
    help: "Make a wheel of the trained pipeline"
    script:
      # spaCy's own wheel build downloads setuptools into a new environment, so pip builds it with the one at hand.
      - >-
        python -m spacy package outputs/trained/model-best outputs/packages
        --name ${vars.name} --version ${vars.version} --build none --force
      - >-
        python -m pip wheel --quiet --no-deps --no-index --no-build-isolation --wheel-dir outputs/packages
        outputs/packages/en_${vars.name}-${vars.version}
    deps: ["outputs/trained/model-best"]
    outputs: ["outputs/packages/en_${vars.name}-${vars.version}-py3-none-any.whl"]

  - name: annotate
    help: "Annotate each log in a folder, in any format, with the trained pipeline"
    script:
      - >-
        python scripts/annotate_folder.py outputs/trained/model-best "${vars.logs}" outputs/annotated
        --skip "${vars.world}" ${vars.log_options}
    deps: ["scripts/annotate_folder.py", "outputs/trained/model-best", "${vars.logs}"]
    outputs: ["outputs/annotated"]
