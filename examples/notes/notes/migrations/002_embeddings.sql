CREATE EXTENSION IF NOT EXISTS vector;
-- halfvec needs pgvector 0.7. An older note has no vector until it is saved again.
ALTER TABLE notes ADD COLUMN embedding halfvec(4);
CREATE INDEX notes_embedding ON notes USING hnsw (embedding halfvec_cosine_ops);
