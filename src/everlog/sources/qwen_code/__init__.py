"""Qwen Code, which writes Gemini CLI's messages in lines like Claude Code's."""
