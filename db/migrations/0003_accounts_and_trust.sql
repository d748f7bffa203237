CREATE TABLE `audit_log` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` text NOT NULL,
	`actor` text NOT NULL,
	`action` text NOT NULL,
	`subject` text NOT NULL,
	`detail` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `invitations` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`hash` text NOT NULL,
	`role` text NOT NULL,
	`note` text NOT NULL,
	`inviter_id` text,
	`is_setup` integer NOT NULL,
	`expires_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_hash_unique` ON `invitations` (`hash`);--> statement-breakpoint
CREATE TABLE `logins` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`provider_id` text NOT NULL,
	`account_id` text NOT NULL,
	`access_token` text,
	`refresh_token` text,
	`id_token` text,
	`access_token_expires_at` integer,
	`refresh_token_expires_at` integer,
	`scope` text,
	`password` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `logins_by_provider` ON `logins` (`provider_id`,`account_id`);--> statement-breakpoint
CREATE INDEX `logins_by_user` ON `logins` (`user_id`);--> statement-breakpoint
CREATE TABLE `registry_secret` (
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`token` text NOT NULL,
	`expires_at` integer NOT NULL,
	`ip_address` text,
	`user_agent` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sessions_token_unique` ON `sessions` (`token`);--> statement-breakpoint
CREATE INDEX `sessions_by_user` ON `sessions` (`user_id`);--> statement-breakpoint
CREATE TABLE `tokens` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`user_id` text NOT NULL,
	`hash` text NOT NULL,
	`name` text NOT NULL,
	`scopes` text NOT NULL,
	`created_at` text NOT NULL,
	`expires_at` text NOT NULL,
	`last_used_at` text,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE INDEX `tokens_by_user` ON `tokens` (`user_id`);--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`email` text NOT NULL,
	`email_verified` integer NOT NULL,
	`image` text,
	`role` text NOT NULL,
	`suspended` integer DEFAULT false NOT NULL,
	`stored_bytes` integer DEFAULT 0 NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `users_email_unique` ON `users` (`email`);--> statement-breakpoint
CREATE TABLE `verifications` (
	`id` text PRIMARY KEY NOT NULL,
	`identifier` text NOT NULL,
	`value` text NOT NULL,
	`expires_at` integer NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `verifications_by_identifier` ON `verifications` (`identifier`);--> statement-breakpoint
CREATE TABLE `deliveries` (
	`id` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `deliveries_by_time` ON `deliveries` (`at`);--> statement-breakpoint
CREATE TABLE `bars` (
	`repository` text PRIMARY KEY NOT NULL,
	`authority` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `installs` (
	`plugin_id` integer NOT NULL,
	`day` text NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`plugin_id`, `day`),
	FOREIGN KEY (`plugin_id`) REFERENCES `plugins`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `repositories` (
	`marketplace_id` integer NOT NULL,
	`key` text NOT NULL,
	`repository_id` integer NOT NULL,
	`owner_id` integer NOT NULL,
	`checked_at` integer NOT NULL,
	`etag` text,
	`seen` text NOT NULL,
	PRIMARY KEY(`marketplace_id`, `key`),
	FOREIGN KEY (`marketplace_id`) REFERENCES `marketplaces`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `repositories_by_key` ON `repositories` (`key`);--> statement-breakpoint
CREATE INDEX `repositories_by_id` ON `repositories` (`repository_id`);--> statement-breakpoint
CREATE TABLE `revocations` (
	`id` integer PRIMARY KEY NOT NULL,
	`digest` text NOT NULL,
	`plugin_id` integer,
	`reason` text NOT NULL,
	`authority` text NOT NULL,
	`at` text NOT NULL,
	FOREIGN KEY (`plugin_id`) REFERENCES `plugins`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `revocations_by_digest` ON `revocations` (`digest`,`plugin_id`);--> statement-breakpoint
DROP INDEX `jobs_by_status`;--> statement-breakpoint
ALTER TABLE `jobs` ADD `patience` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `jobs` ADD `actor` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `actor_id` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `parent_id` integer;--> statement-breakpoint
CREATE INDEX `jobs_by_origin` ON `jobs` (`origin`);--> statement-breakpoint
CREATE INDEX `jobs_by_parent` ON `jobs` (`parent_id`);--> statement-breakpoint
CREATE INDEX `jobs_by_status` ON `jobs` (`status`,`patience`);--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `operator_trust` text;--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `publisher_id` text;--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `proof` text;--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `restricted` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `payer_id` text;--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `audience` text;--> statement-breakpoint
ALTER TABLE `marketplaces` ADD `webhook_salt` text;--> statement-breakpoint
CREATE INDEX `marketplaces_by_origin` ON `marketplaces` (lower(origin));--> statement-breakpoint
ALTER TABLE `plugins` ADD `deprecation` text;--> statement-breakpoint
ALTER TABLE `plugins` ADD `delisting` text;--> statement-breakpoint
ALTER TABLE `releases` ADD `yank` text;--> statement-breakpoint
UPDATE `marketplaces` SET `operator_trust` = nullif(`granted_trust`, 'community');--> statement-breakpoint
INSERT OR IGNORE INTO `bars` SELECT lower(substr(`origin`, 1, instr(`origin`, '#'))), 'operator' FROM `marketplaces` WHERE `removed` AND instr(`origin`, '#') > 0;--> statement-breakpoint
INSERT INTO `registry_secret` VALUES (lower(hex(randomblob(32))));
