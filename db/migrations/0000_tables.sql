CREATE TABLE `blobs` (
	`hash` text PRIMARY KEY NOT NULL,
	`deflated` blob NOT NULL
);
--> statement-breakpoint
CREATE TABLE `contents` (
	`id` integer PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`name` text NOT NULL,
	`reader_revision` integer NOT NULL,
	`digest` text NOT NULL,
	`format` text NOT NULL,
	`declared_version` text,
	`readme` text,
	`runs` text NOT NULL,
	`dependencies` text NOT NULL,
	`entry` text NOT NULL,
	`capabilities` text NOT NULL,
	`components` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `contents_by_hash` ON `contents` (`hash`,`name`);--> statement-breakpoint
CREATE INDEX `contents_by_digest` ON `contents` (`digest`);--> statement-breakpoint
CREATE TABLE `files` (
	`digest` text NOT NULL,
	`path` text NOT NULL,
	`hash` text NOT NULL,
	`executable` integer NOT NULL,
	`size` integer NOT NULL,
	PRIMARY KEY(`digest`, `path`),
	FOREIGN KEY (`hash`) REFERENCES `blobs`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`status` text NOT NULL,
	`origin` text NOT NULL,
	`source` text NOT NULL,
	`claims` integer NOT NULL,
	`deaths` integer NOT NULL,
	`until` integer NOT NULL,
	`request` text NOT NULL,
	`progress` text,
	`error` text,
	`report` text
);
--> statement-breakpoint
CREATE INDEX `jobs_by_status` ON `jobs` (`status`);--> statement-breakpoint
CREATE TABLE `marketplaces` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`key` text NOT NULL,
	`origin` text,
	`removed` integer NOT NULL,
	`private` integer NOT NULL,
	`granted_trust` text NOT NULL,
	`claimed_trust` text,
	`commit` text,
	`reader_revision` integer NOT NULL,
	`job_id` integer NOT NULL,
	`last_attempt_at` text NOT NULL,
	`last_success_at` text NOT NULL,
	`error` text,
	`source` text NOT NULL,
	`owner` text,
	`description` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `marketplaces_key_unique` ON `marketplaces` (`key`);--> statement-breakpoint
CREATE TABLE `plugins` (
	`id` integer PRIMARY KEY NOT NULL,
	`marketplace_id` integer NOT NULL,
	`name` text NOT NULL,
	`key` text NOT NULL,
	`current_release_id` integer,
	`listed_in` text NOT NULL,
	`listed_from` text NOT NULL,
	FOREIGN KEY (`marketplace_id`) REFERENCES `marketplaces`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `plugins_by_marketplace` ON `plugins` (`marketplace_id`,`key`);--> statement-breakpoint
CREATE INDEX `plugins_by_name` ON `plugins` (`key`);--> statement-breakpoint
CREATE TABLE `releases` (
	`id` integer PRIMARY KEY NOT NULL,
	`plugin_id` integer NOT NULL,
	`content_id` integer NOT NULL,
	`version` text NOT NULL,
	`status` text NOT NULL,
	`credentialed` integer NOT NULL,
	`retired` integer NOT NULL,
	`commit` text,
	`source` text,
	`created_at` text NOT NULL,
	`listing` text NOT NULL,
	FOREIGN KEY (`plugin_id`) REFERENCES `plugins`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`content_id`) REFERENCES `contents`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `releases_by_version` ON `releases` (`plugin_id`,`version`);--> statement-breakpoint
CREATE INDEX `releases_by_content` ON `releases` (`content_id`);