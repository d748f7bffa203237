CREATE TABLE `remote_entries` (
	`marketplace_id` integer NOT NULL,
	`key` text NOT NULL,
	`pin` text,
	`fingerprint` text NOT NULL,
	`line` integer NOT NULL,
	`tried_at` integer NOT NULL,
	`source` text NOT NULL,
	`entry` text NOT NULL,
	`outcome` text NOT NULL,
	PRIMARY KEY(`marketplace_id`, `key`),
	FOREIGN KEY (`marketplace_id`) REFERENCES `marketplaces`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
ALTER TABLE `contents` ADD `tokens` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `contents` ADD `hosts` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `contents` ADD `findings` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `plugins` ADD `delisted_at` text;--> statement-breakpoint
ALTER TABLE `plugins` ADD `renamed_to_id` integer;--> statement-breakpoint
ALTER TABLE `plugins` ADD `upstream` text;--> statement-breakpoint
ALTER TABLE `plugins` ADD `walked_commit` text;--> statement-breakpoint
ALTER TABLE `plugins` ADD `walked_pin` text;--> statement-breakpoint
ALTER TABLE `releases` ADD `historical` integer DEFAULT false NOT NULL;--> statement-breakpoint
UPDATE `contents` SET `components` = json_insert(`components`, '$.rules', json('[]'), '$.tools', json('[]'), '$.providers', json('[]'));--> statement-breakpoint
UPDATE `jobs` SET `report` = json_insert(`report`, '$.renamed', json('[]')) WHERE `report` IS NOT NULL;
