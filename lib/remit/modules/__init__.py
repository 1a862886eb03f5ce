"""Modules as users write them, and what keeps one attached to the gateway's hub."""
