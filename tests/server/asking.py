"""A question of each kind."""

HEIGHT = {"name": "height", "text": "Your height", "response": "number", "min": 1, "max": 2.5, "unit": "m"}
MOOD = {"name": "mood", "text": "How do you feel?", "response": "slider", "labels": ["Very bad", "Very good"]}
APPS = {"name": "apps", "text": "Which do you use?", "response": "choices", "options": ["Photos", "Video", "Chat"]}
HAND = {"name": "hand", "text": "Which hand?", "options": ["Left", "Right"], "buttons": True}
BODY = {
    "name": "body",
    "text": "How far do you agree?",
    "response": "grid",
    "rows": ["I like my looks.", {"name": "worry", "text": "I worry about my weight.", "reversed": True}],
    "labels": ["Not at all", "Fully"],
}
WHY = {"name": "why", "text": "What is this study about?", "response": "text"}
EVERY_KIND = [HEIGHT, MOOD, APPS, HAND, BODY, WHY]


def required(*questions):
    return [question | {"required": True} for question in questions]
