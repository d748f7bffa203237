CREATE TABLE `collection_entries` (
	`collection_id` integer NOT NULL,
	`key` text NOT NULL,
	`release_id` integer NOT NULL,
	`pinned` integer NOT NULL,
	`dependency` integer NOT NULL,
	`seen_id` integer,
	`judge_at` integer,
	`waiting_id` integer,
	`waiting_state` text,
	`waiting_until` text,
	`former_ids` text NOT NULL,
	`history` text NOT NULL,
	PRIMARY KEY(`collection_id`, `key`),
	FOREIGN KEY (`collection_id`) REFERENCES `collections`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`release_id`) REFERENCES `releases`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `collection_releases` (
	`collection_id` integer NOT NULL,
	`key` text NOT NULL,
	`release_id` integer NOT NULL,
	`version` text NOT NULL,
	PRIMARY KEY(`collection_id`, `key`, `version`),
	FOREIGN KEY (`collection_id`) REFERENCES `collections`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`release_id`) REFERENCES `releases`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `collections` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`key` text NOT NULL,
	`removed` integer NOT NULL,
	`wait_hours` real NOT NULL,
	`revision` integer NOT NULL,
	`payer_id` text,
	`changed_at` text NOT NULL,
	`description` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `collections_key_unique` ON `collections` (`key`);--> statement-breakpoint
CREATE TABLE `curators` (
	`collection_id` integer NOT NULL,
	`user_id` text NOT NULL,
	PRIMARY KEY(`collection_id`, `user_id`),
	FOREIGN KEY (`collection_id`) REFERENCES `collections`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `curators_by_user` ON `curators` (`user_id`);--> statement-breakpoint
CREATE TABLE `rejections` (
	`collection_id` integer NOT NULL,
	`release` text NOT NULL,
	PRIMARY KEY(`collection_id`, `release`),
	FOREIGN KEY (`collection_id`) REFERENCES `collections`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `feed_commits` (
	`release` text PRIMARY KEY NOT NULL,
	`commit` text NOT NULL,
	`changes_hash` text NOT NULL,
	`changes_size` integer NOT NULL,
	FOREIGN KEY (`changes_hash`) REFERENCES `blobs`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `git_blobs` (
	`hash` text PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`adler` integer NOT NULL,
	FOREIGN KEY (`hash`) REFERENCES `blobs`(`hash`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `revision` (
	`value` integer NOT NULL
);
--> statement-breakpoint
INSERT INTO `revision` VALUES (0);
