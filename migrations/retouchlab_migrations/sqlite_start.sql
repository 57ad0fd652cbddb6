-- A dump of the empty database that the revisions make, so that a new study need not wait for Alembic.
-- Later revisions run on top of it. Do not edit it: a test compares it with the revisions.
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE barred (
	person_key TEXT NOT NULL,
	CONSTRAINT pk_barred PRIMARY KEY (person_key)
);
CREATE TABLE events (
	id INTEGER NOT NULL,
	at DOUBLE NOT NULL,
	action TEXT NOT NULL,
	detail TEXT NOT NULL,
	CONSTRAINT pk_events PRIMARY KEY (id)
);
CREATE TABLE files (
	path TEXT NOT NULL,
	sha256 TEXT NOT NULL,
	size BIGINT NOT NULL,
	modified_ns BIGINT NOT NULL,
	CONSTRAINT pk_files PRIMARY KEY (path)
);
CREATE TABLE logouts (
	login TEXT NOT NULL,
	expires_at DOUBLE NOT NULL,
	CONSTRAINT pk_logouts PRIMARY KEY (login)
);
CREATE TABLE "pairs" (
	id INTEGER NOT NULL,
	item TEXT NOT NULL,
	group_name TEXT,
	"before" TEXT,
	"after" TEXT NOT NULL,
	mask TEXT,
	before_stimulus TEXT,
	after_stimulus TEXT NOT NULL,
	width INTEGER NOT NULL,
	height INTEGER NOT NULL,
	change DOUBLE,
	rated BOOLEAN NOT NULL,
	calibrates BOOLEAN NOT NULL,
	anchor BOOLEAN NOT NULL,
	retired_at DOUBLE,
	retired_reason TEXT,
	person INTEGER,
	subject_notes TEXT,
	columns JSON NOT NULL,
	CONSTRAINT pk_pairs PRIMARY KEY (id),
	CONSTRAINT ck_pairs_retirement CHECK ((retired_at IS NULL) = (retired_reason IS NULL)),
	CONSTRAINT uq_pairs_item UNIQUE (item),
	CONSTRAINT fk_pairs_before_stimulus FOREIGN KEY(before_stimulus) REFERENCES files (path),
	CONSTRAINT ck_pairs_size CHECK (width > 0 AND height > 0),
	CONSTRAINT fk_pairs_after FOREIGN KEY("after") REFERENCES files (path),
	CONSTRAINT fk_pairs_mask FOREIGN KEY(mask) REFERENCES files (path),
	CONSTRAINT fk_pairs_after_stimulus FOREIGN KEY(after_stimulus) REFERENCES files (path),
	CONSTRAINT fk_pairs_before FOREIGN KEY("before") REFERENCES files (path)
);
CREATE TABLE "places" (
	id INTEGER NOT NULL,
	arm TEXT,
	trials JSON NOT NULL,
	CONSTRAINT pk_places PRIMARY KEY (id)
);
CREATE TABLE recruit_completions (
	payee TEXT NOT NULL,
	person TEXT,
	CONSTRAINT pk_recruit_completions PRIMARY KEY (payee)
);
CREATE TABLE recruit_explained_returns (
	"key" TEXT NOT NULL,
	CONSTRAINT pk_recruit_explained_returns PRIMARY KEY ("key")
);
CREATE TABLE recruit_incidents (
	started_at DOUBLE NOT NULL,
	ended_at DOUBLE NOT NULL,
	is_outage BOOLEAN NOT NULL,
	CONSTRAINT pk_recruit_incidents PRIMARY KEY (started_at)
);
CREATE TABLE recruit_ledger (
	"key" TEXT NOT NULL,
	kind TEXT NOT NULL,
	payee TEXT NOT NULL,
	label TEXT NOT NULL,
	as_bonus BOOLEAN NOT NULL,
	amount BIGINT NOT NULL,
	cost BIGINT NOT NULL,
	baseline INTEGER NOT NULL,
	listing TEXT NOT NULL,
	state TEXT NOT NULL,
	note TEXT NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_recruit_ledger PRIMARY KEY ("key"),
	CONSTRAINT ck_recruit_ledger_kind CHECK (kind IN ('places', 'reward', 'bonus', 'stranded', 'floor')),
	CONSTRAINT ck_recruit_ledger_state CHECK (state IN ('planned', 'sending', 'unknown', 'accepted', 'paid', 'failed', 'held', 'cleared')),
	CONSTRAINT ck_recruit_ledger_amounts CHECK (amount >= 0 AND cost >= 0)
);
CREATE TABLE "responses" (
	session_id INTEGER NOT NULL,
	position INTEGER NOT NULL,
	response_ms DOUBLE NOT NULL,
	drawn_width DOUBLE NOT NULL,
	drawn_height DOUBLE NOT NULL,
	pixel_ratio DOUBLE NOT NULL,
	focus_losses INTEGER NOT NULL,
	unfocused_ms DOUBLE NOT NULL,
	received_at DOUBLE NOT NULL,
	answers JSON NOT NULL,
	trace JSON NOT NULL,
	CONSTRAINT pk_responses PRIMARY KEY (session_id, position),
	CONSTRAINT fk_responses_session_id FOREIGN KEY(session_id, position) REFERENCES steps (session_id, position) ON DELETE CASCADE,
	CONSTRAINT ck_responses_time CHECK (response_ms >= 0)
)
 WITHOUT ROWID

;
CREATE TABLE sessions (
	id INTEGER NOT NULL,
	observer TEXT NOT NULL,
	person TEXT,
	person_key TEXT,
	attempt TEXT,
	batch TEXT,
	verified BOOLEAN NOT NULL,
	browser_key TEXT,
	preview BOOLEAN NOT NULL,
	status TEXT NOT NULL,
	place_id INTEGER,
	held_place_id INTEGER,
	replaced BOOLEAN NOT NULL,
	n_calibration INTEGER NOT NULL,
	n_steps INTEGER NOT NULL,
	consent TEXT NOT NULL,
	instructions TEXT NOT NULL,
	window_width INTEGER NOT NULL,
	window_height INTEGER NOT NULL,
	started_at DOUBLE NOT NULL,
	last_seen_at DOUBLE NOT NULL,
	completed_at DOUBLE,
	answered_at DOUBLE,
	answers JSON NOT NULL,
	comment TEXT NOT NULL, arm TEXT, answers_before JSON,
	CONSTRAINT pk_sessions PRIMARY KEY (id),
	CONSTRAINT ck_sessions_lease CHECK (held_place_id IS NULL OR (NOT preview AND status IN ('active', 'completed'))),
	CONSTRAINT ck_sessions_completion CHECK (status <> 'completed' OR completed_at IS NOT NULL),
	CONSTRAINT ck_sessions_status CHECK (status IN ('active', 'completed', 'quit', 'withdrawn')),
	CONSTRAINT fk_sessions_consent FOREIGN KEY(consent) REFERENCES texts (sha256),
	CONSTRAINT fk_sessions_held_place_id FOREIGN KEY(held_place_id) REFERENCES places (id),
	CONSTRAINT fk_sessions_instructions FOREIGN KEY(instructions) REFERENCES texts (sha256),
	CONSTRAINT fk_sessions_place_id FOREIGN KEY(place_id) REFERENCES places (id) ON DELETE SET NULL,
	CONSTRAINT uq_sessions_held_place_id UNIQUE (held_place_id),
	CONSTRAINT uq_sessions_observer UNIQUE (observer),
	CONSTRAINT uq_sessions_person_key UNIQUE (person_key)
);
CREATE TABLE "steps" (
	session_id INTEGER NOT NULL,
	position INTEGER NOT NULL,
	pair_id INTEGER NOT NULL,
	kind TEXT NOT NULL,
	before_first BOOLEAN NOT NULL,
	expected JSON,
	second_pair_id INTEGER,
	CONSTRAINT pk_steps PRIMARY KEY (session_id, position),
	CONSTRAINT fk_steps_session_id FOREIGN KEY(session_id) REFERENCES sessions (id) ON DELETE CASCADE,
	CONSTRAINT fk_steps_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id),
	CONSTRAINT fk_steps_second_pair_id FOREIGN KEY(second_pair_id) REFERENCES pairs (id),
	CONSTRAINT ck_steps_kind CHECK (kind IN ('calibration', 'practice', 'rating', 'repeat', 'check', 'gold'))
)
 WITHOUT ROWID

;
CREATE TABLE study (
	id INTEGER NOT NULL,
	fingerprint TEXT NOT NULL,
	simulated BOOLEAN NOT NULL,
	state TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	launch_settings JSON NOT NULL,
	requested_protocol JSON NOT NULL,
	planned_quota INTEGER NOT NULL,
	ids_destroyed_at DOUBLE, max_side INTEGER, regions TEXT,
	CONSTRAINT pk_study PRIMARY KEY (id),
	CONSTRAINT ck_study_state CHECK (state IN ('open', 'paused', 'closed')),
	CONSTRAINT ck_study_single_row CHECK (id = 1)
);
CREATE TABLE texts (
	sha256 TEXT NOT NULL,
	markdown TEXT NOT NULL,
	CONSTRAINT pk_texts PRIMARY KEY (sha256)
);
CREATE INDEX ix_sessions_place_id ON sessions (place_id);
CREATE INDEX ix_sessions_status ON sessions (status);
CREATE INDEX ix_pairs_calibrates ON pairs (calibrates);
CREATE TRIGGER responses_append_only BEFORE UPDATE ON responses BEGIN SELECT RAISE(ABORT, 'responses are append-only'); END;
