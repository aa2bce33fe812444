"""The note that tells the target where things stand: `facts` finds out, and `wording` says it."""
