description: Jigsaw Toxic Comment Classification Challenge (Kaggle). The test file's comments are scored only.

sources:
  posts:
    files: [train.csv, test.csv]
    columns: [id, comment_text]
    optional: [toxic, severe_toxic, obscene, threat, insult, identity_hate]

inputs:
  comments:
    from: posts
    select: |
      select line, id as comment_id, comment_text as text, toxic, severe_toxic, obscene, threat, insult, identity_hate
      from posts
