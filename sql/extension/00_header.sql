\echo Use "CREATE EXTENSION mtsmine" to load this file. \quit

