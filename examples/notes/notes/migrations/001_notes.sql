CREATE TABLE notes (
    id text PRIMARY KEY,
    body text NOT NULL
);
CREATE INDEX notes_words ON notes USING gin (to_tsvector('simple', body));
