-- A waiting message is known by its number and its time.
UPDATE notices SET topic = topic || '/' || (SELECT at FROM messages WHERE 'message/' || messages.id = notices.topic)
WHERE topic IN (SELECT 'message/' || id FROM messages);
